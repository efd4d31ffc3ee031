fn work(round: usize) -> usize {
    let record = format!(r#"{{"id":{round},"name":"caf\u00e9 number {round}","tags":["a","b",null],"score":-12.5e3,"inner":{{"ok":true}}}}"#);
    let text = format!("[{}]", vec![record; 100].join(", "));
    let value: serde_json::Value = serde_json::from_str(&text).unwrap();
    serde_json::to_string_pretty(&value).unwrap().len()
}
const ROUNDS: usize = 1250;
