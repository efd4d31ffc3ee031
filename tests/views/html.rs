use super::*;
use regex::Regex;
use std::collections::BTreeMap;

/// Each file of a report, by name.
type Pages = BTreeMap<String, String>;

fn pages(output_dir: &Path) -> Pages {
    let entries = fs::read_dir(output_dir.join("html"))
        .unwrap()
        .map(Result::unwrap);
    entries
        .map(|entry| {
            (
                entry.file_name().into_string().unwrap(),
                fs::read_to_string(entry.path()).unwrap(),
            )
        })
        .collect()
}

/// The page of the source file `path`.
fn page<'a>(pages: &'a Pages, path: &str) -> &'a str {
    let title = format!("<title>{path} ");
    pages.values().find(|page| page.contains(&title)).unwrap()
}

/// A page without its markup.
fn text(page: &str) -> String {
    Regex::new("<[^>]*>").unwrap().replace_all(page, "").into()
}

fn assert_links_resolve(pages: &Pages) {
    let link = Regex::new(r##"(?:href|src)="([^"#]*)#?([^"]*)""##).unwrap();
    for (name, page) in pages.iter().filter(|(name, _)| name.ends_with(".html")) {
        for (whole, [target, anchor]) in link.captures_iter(page).map(|found| found.extract()) {
            let target = if target.is_empty() {
                Some(page)
            } else {
                pages.get(target)
            };
            let found = target.is_some_and(|page| {
                anchor.is_empty() || page.contains(&format!("id=\"{anchor}\""))
            });
            assert!(found, "{name}: {whole}");
        }
    }
}

/// The command that reports on the shared run against the sources of `shop`, into its `out`.
fn html_of(shop: &Shop) -> Command {
    let mut command = shop.covdata("report --html --output-dir out -i");
    command.arg(MEASURED.0.join(DATA));
    command
}

#[test]
fn figures_equal_those_of_json() {
    let shop = Shop::new("figures");
    succeeded(html_of(&shop).arg("--json").output().unwrap());
    let pages = pages(&shop.0.join("out"));
    assert_links_resolve(&pages);
    let export: Value = serde_json::from_str(&shop.read("out/coverage.json")).unwrap();
    let files = items(&export["data"][0]["files"]).iter();
    let files = files.map(|file| {
        (
            page(&pages, file["filename"].as_str().unwrap()),
            &file["summary"],
        )
    });
    for (page, summary) in files.chain([(&*pages["index.html"], &export["data"][0]["totals"])]) {
        for title in ["Lines", "Branches", "MC/DC", "Functions", "Regions"] {
            let ratio = &summary[title.to_lowercase().replace('/', "")];
            let card = format!(
                r"<dt>{title}</dt>\s*<dd><b>[^<]*</b> <small>{}/{}<",
                ratio["covered"], ratio["count"]
            );
            assert!(Regex::new(&card).unwrap().is_match(page), "{card}");
        }
    }
    let library = text(page(&pages, "src/lib.rs"));
    assert_has(&library, "excluded: LCOV_EXCL_LINE");
    assert_has(&library, "not compiled: cfg(feature");
}

#[test]
fn line_ends_change_nothing_and_an_edit_makes_a_file_stale() {
    let shop = Shop::new("stale");
    let write = || {
        succeeded(html_of(&shop).output().unwrap());
        pages(&shop.0.join("out"))
    };
    let before = write();
    let windows = format!("\u{feff}{}", shop.read("src/lib.rs").replace('\n', "\r\n"));
    fs::write(shop.0.join("src/lib.rs"), windows).unwrap();
    assert!(before == write());

    shop.edit("src/lib.rs", "//! A shop.", "//! A shop.\n");
    fs::remove_file(shop.0.join("tax/src/lib.rs")).unwrap();
    let after = write();
    assert_links_resolve(&after);
    assert_has(
        &after["index.html"],
        "have changed since they were measured: src/lib.rs",
    );
    assert_has(page(&after, "src/lib.rs"), "src/lib.rs is stale");
    assert!(!page(&after, "src/lib.rs").contains("class=\"source"));
    assert_has(page(&after, "tax/src/lib.rs"), "cannot be read");
}

#[test]
fn a_baseline_shows_what_was_lost_and_gained() {
    let shop = Shop::new("baseline");
    copy(&MEASURED.0.join(DATA), &shop.0.join("base"));
    shop.edit(
        "src/lib.rs",
        "assert_eq!(super::price(100, None), 120);",
        "super::refund(1);",
    );
    succeeded(shop.cover("--workspace --html --baseline base"));
    let pages = pages(&shop.0.join("target/cover"));
    assert_links_resolve(&pages);
    for name in ["index.html", "changes.html"] {
        assert_has(&text(&pages[name]), "21-23");
        assert_has(&text(&pages[name]), "31-33");
    }
    assert_has(
        page(&pages, "src/lib.rs"),
        "Lost: lines 21-23 ran in the baseline",
    );
}

#[test]
fn a_file_in_the_way_is_kept() {
    let shop = Shop::new("foreign");
    fs::create_dir_all(shop.0.join("out/html")).unwrap();
    fs::write(shop.0.join("out/html/index.html"), "mine").unwrap();
    failed(html_of(&shop).output().unwrap(), "index.html is in the way");
    assert_eq!(
        Vec::from_iter(pages(&shop.0.join("out"))),
        [("index.html".into(), "mine".into())]
    );
}

#[cfg(unix)]
#[test]
fn open_hands_the_front_page_to_the_browser() {
    let shop = Shop::new("open");
    succeeded(
        html_of(&shop)
            .arg("--open")
            .env("BROWSER", "rm")
            .output()
            .unwrap(),
    );
    // The browser is not waited for.
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        !shop.0.join("out/html/index.html").exists()
    };
    assert!((0..200).any(is_gone));
}

#[test]
fn paths_in_the_data_reach_nothing_outside() {
    let shop = Shop::new("paths");
    let secret = shop.0.with_file_name("secret.rs");
    fs::write(&secret, "fn password() {}").unwrap();
    let paths = [
        "../secret.rs",
        secret.to_str().unwrap(),
        "../../x/",
        "a//b",
        "A.rs",
        "a.rs",
        "\n<b>",
    ];
    let skip = covdata::Skip {
        span: Default::default(),
        kind: covdata::SkipKind::NotMeasured,
        reason: "<b>".into(),
        function: None,
        lines: vec![1],
    };
    let files = paths.map(|path| covdata::SourceFile {
        path: path.into(),
        hash: covdata::SourceHash::of("fn password() {}"),
        skips: vec![skip.clone()],
    });
    let rust = Some(covdata::CrateInfo {
        files: files.into(),
        ..Default::default()
    });
    let package = covdata::Package {
        path: "odd".into(),
        rust,
        ..Default::default()
    };
    let (name, content) = covdata::meta_file(covdata::Mode::Set, &[&package.encode()]);
    fs::create_dir_all(shop.0.join(DATA)).unwrap();
    fs::write(shop.0.join(DATA).join(name), content).unwrap();

    succeeded(shop.report("--html --output-dir out"));
    let pages = pages(&shop.0.join("out"));
    assert_links_resolve(&pages);
    let file_pages = pages
        .iter()
        .filter(|(_, page)| page.contains("<body class=\"file\">"));
    let names =
        std::collections::HashSet::<_>::from_iter(file_pages.map(|(name, _)| name.to_lowercase()));
    assert_eq!(names.len(), paths.len());
    assert!(pages.values().all(|page| !page.contains("password")));
    assert_has(page(&pages, "../secret.rs"), "outside the source root");
    assert_eq!(fs::read_dir(shop.0.join("out")).unwrap().count(), 1);
}

#[test]
fn go_data_renders_with_its_sources() {
    let shop = Shop::new("go");
    let mut command = shop.covdata("report --html --output-dir out -i");
    command
        .arg(testdata("go/count/a"))
        .arg("--source-root")
        .arg(testdata("go/src"));
    succeeded(command.output().unwrap());
    let pages = pages(&shop.0.join("out"));
    assert_links_resolve(&pages);
    let main = pages
        .iter()
        .find(|(name, _)| name.starts_with("main_go"))
        .unwrap()
        .1;
    assert_has(main, "<i class=k>func</i> <i class=d>main</i>");
    for part in [
        "Statements",
        "20000 ✓",
        "0 ✗\t\t\tfmt.Println(idle.Abs(-1))",
    ] {
        assert_has(&text(main), part);
    }
}
