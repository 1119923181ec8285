//! An ordinary Extism tool plug-in. Only `files_read` is particular to Cordon.

use extism_pdk::{config, host_fn, http, plugin_fn, Error, FnResult, HttpRequest, Json};
use serde_json::{json, Value};

#[host_fn]
extern "ExtismHost" {
    fn files_read(request: Json<Value>) -> Vec<u8>;
    fn notify_logging_message(message: Json<Value>);
}

fn tools() -> Value {
    json!({"tools": [
        {
            "name": "count_words",
            "description": "Count some words in the first megabyte of a text file.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "path": {"type": "string"},
                    "words": {"type": "array", "items": {"type": "string"}},
                    "options": {"type": "object", "properties": {"ignore_case": {"type": "boolean"}}}
                },
                "required": ["path", "words"]
            }
        },
        {
            "name": "fetch_word_list",
            "description": "Fetch the word list that the setting list_url names. Cordon refuses the request.",
            "inputSchema": {"type": "object"}
        }
    ]})
}

/// Returns the start of a file, and whether that is all of it.
fn read(path: &Value) -> Result<(String, bool), Error> {
    let reply = unsafe { files_read(Json(json!({"path": path, "text": true, "length": 1_000_000})))? };
    let mut parts = reply.splitn(2, |&byte| byte == b'\n');
    let header: Value = serde_json::from_slice(parts.next().unwrap_or_default())?;
    if let Some(message) = header["error"]["message"].as_str() {
        return Err(Error::msg(message.to_owned()));
    }
    let text = String::from_utf8_lossy(parts.next().unwrap_or_default());
    Ok((text.into_owned(), header["eof"] == true))
}

fn count_words(arguments: &Value) -> Result<String, Error> {
    unsafe { notify_logging_message(Json(json!({"level": "info", "data": "counting"})))? };
    let (text, complete) = read(&arguments["path"])?;
    let ignore_case = arguments["options"]["ignore_case"] == true;
    let mut counts = json!({});
    for word in arguments["words"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let same = |other: &&str| *other == word || ignore_case && other.eq_ignore_ascii_case(word);
        counts[word] = text.split_whitespace().filter(same).count().into();
    }
    Ok(json!({"counts": counts, "complete": complete, "label": config::get("label")?}).to_string())
}

fn fetch_word_list() -> Result<String, Error> {
    let url = config::get("list_url")?.ok_or_else(|| Error::msg("the setting list_url is missing"))?;
    let response = http::request::<()>(&HttpRequest::new(url), None)?;
    Ok(String::from_utf8_lossy(&response.body()).into_owned())
}

fn run(request: &Value) -> Value {
    let outcome = match request["name"].as_str() {
        Some("count_words") => count_words(&request["arguments"]),
        Some("fetch_word_list") => fetch_word_list(),
        _ => Err(Error::msg("no such tool")),
    };
    let failed = outcome.is_err();
    let text = outcome.unwrap_or_else(|error| error.to_string());
    json!({"content": [{"type": "text", "text": text}], "isError": failed})
}

#[cfg(not(feature = "v1"))]
#[plugin_fn]
pub fn list_tools(Json(_): Json<Value>) -> FnResult<Json<Value>> {
    Ok(Json(tools()))
}

#[cfg(not(feature = "v1"))]
#[plugin_fn]
pub fn call_tool(Json(input): Json<Value>) -> FnResult<Json<Value>> {
    Ok(Json(run(&input["request"])))
}

#[cfg(feature = "v1")]
#[plugin_fn]
pub fn describe() -> FnResult<Json<Value>> {
    Ok(Json(tools()))
}

#[cfg(feature = "v1")]
#[plugin_fn]
pub fn call(Json(input): Json<Value>) -> FnResult<Json<Value>> {
    Ok(Json(run(&input["params"])))
}
