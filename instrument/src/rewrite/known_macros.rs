//! Known macros that have a syntax of their own.

use super::macro_rules::Wanted;
use super::plan::Reason;
use super::source::Tokens;
use super::walker::Walker;
use covdata::{RegionKind, SkipKind};
use ra_ap_syntax::{AstNode, ast};

impl Walker<'_> {
    pub fn lazy_statics(&mut self, arguments: Tokens) {
        for item in self.source.split(arguments, ";") {
            let find = |word| {
                self.source
                    .trees(item.clone())
                    .find(|&index| self.source.word(index) == word)
            };
            let (Some(colon), Some(equals)) = (find(":"), find("=")) else {
                continue;
            };
            let attributes = self.attributes_among(item.start..colon);
            let name = self.source.word(colon - 1);
            self.argument(&(equals + 1..item.end), |walker, value| {
                walker.skip_as(attributes.skip);
                (walker.scope.open, walker.scope.locals) = (None, None);
                walker.lone_expression(name, value);
            });
        }
    }

    /// `cfg_if!` and `cfg_select!`: each body follows its predicate, and the first that holds is kept.
    pub fn cfg_choices(&mut self, arguments: Tokens) {
        let (source, mut start, mut chosen) = (self.source, arguments.start, None::<Reason>);
        for body in source
            .trees(arguments)
            .filter(|&index| source.word(index) == "{")
        {
            let header = std::mem::replace(&mut start, source.inside(body).end + 1)..body;
            let predicate = match header
                .clone()
                .find(|&index| source.reads(index, &["cfg", "("]))
            {
                Some(cfg) => source.inside(cfg + 1),
                None => source
                    .split(
                        header.start..header.end.saturating_sub(2).max(header.start),
                        ",",
                    )
                    .pop()
                    .unwrap_or_default(),
            };
            let words = source.one_line(&source.bytes_of(&predicate));
            let is_default = ["", "_"].contains(&words.as_str());
            let removed = self
                .options
                .cfg
                .removes(source, predicate.clone())
                .filter(|_| !is_default);
            let skip = chosen
                .clone()
                .or(removed.map(|kind| Reason::new(kind, format!("cfg({words})"))));
            if chosen.is_none() && self.options.cfg.holds(source, predicate.clone()) == Some(true) {
                let is_target = source.word(predicate.start).starts_with("target_")
                    || source.mentions(predicate, &["unix", "windows", "target_os", "target_arch"]);
                let kind = if is_target {
                    SkipKind::OtherTarget
                } else {
                    SkipKind::NotCompiled
                };
                chosen = Some(Reason::new(kind, format!("cfg(not({words}))")));
            }
            let parsed = self.parse_tree(&self.tree_bytes(body), ['{', '}'], Wanted::AnyPart);
            let Some(list) = parsed.root.first_child() else {
                continue;
            };
            self.within(&parsed, |walker, _| {
                if !parsed.errors.is_empty() {
                    walker.scope.open = None;
                }
                match skip {
                    Some(reason) => walker.skipped(reason, &walker.tree_bytes(body), |walker| {
                        walker.loose_statements(&list)
                    }),
                    None => walker.loose_statements(&list),
                }
            });
        }
    }

    pub fn select_arms(&mut self, arguments: Tokens) {
        let trees: Vec<_> = self.source.trees(arguments.clone()).collect();
        let mut done = arguments.start;
        for &arrow in trees
            .iter()
            .filter(|&&index| self.source.reads(index, &["=", ">"]))
        {
            self.blocks_within(done..arrow);
            let (start, after) = (arrow + 2, self.source.inside(arrow + 2).end + 1);
            let is_block =
                self.source.word(start) == "{" && ![".", "?"].contains(&self.source.word(after));
            let comma = trees
                .iter()
                .find(|&&index| index > start && self.source.word(index) == ",");
            done = if is_block {
                after
            } else {
                comma.copied().unwrap_or(arguments.end)
            }
            .min(arguments.end);
            self.argument(
                &(start.min(done)..done),
                |walker, node| match ast::Expr::cast(node.clone()) {
                    Some(body) if walker.scope.open.is_some() => {
                        walker.body(
                            &body,
                            RegionKind::Arm,
                            walker.source.tokens[arrow].bytes.start,
                            None,
                        );
                    }
                    _ => walker.expression(node),
                },
            );
        }
    }
}
