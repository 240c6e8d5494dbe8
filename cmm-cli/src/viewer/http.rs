//! As much of HTTP as one page on loopback needs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::api::{Errand, Request};

const LONGEST_PART: u64 = 32 * 1024;
const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(30);
const SCRIPT: &str = "text/javascript";

/// All that is ever served. No path is looked for on disk.
const PAGE: [(&str, &str, &str); 18] = [
    ("/", "text/html; charset=utf-8", include_str!("../../viewer/page/index.html")),
    ("/style.css", "text/css", include_str!("../../viewer/page/style.css")),
    ("/main.js", SCRIPT, include_str!("../../viewer/page/main.js")),
    ("/agents.js", SCRIPT, include_str!("../../viewer/page/agents.js")),
    ("/camera.js", SCRIPT, include_str!("../../viewer/page/camera.js")),
    ("/colours.js", SCRIPT, include_str!("../../viewer/page/colours.js")),
    ("/gestures.js", SCRIPT, include_str!("../../viewer/page/gestures.js")),
    ("/gl.js", SCRIPT, include_str!("../../viewer/page/gl.js")),
    ("/ground.js", SCRIPT, include_str!("../../viewer/page/ground.js")),
    ("/key.js", SCRIPT, include_str!("../../viewer/page/key.js")),
    ("/messages.js", SCRIPT, include_str!("../../viewer/page/messages.js")),
    ("/orbit.js", SCRIPT, include_str!("../../viewer/page/orbit.js")),
    ("/overlay.js", SCRIPT, include_str!("../../viewer/page/overlay.js")),
    ("/page.js", SCRIPT, include_str!("../../viewer/page/page.js")),
    ("/panel.js", SCRIPT, include_str!("../../viewer/page/panel.js")),
    ("/scenery.js", SCRIPT, include_str!("../../viewer/page/scenery.js")),
    ("/server.js", SCRIPT, include_str!("../../viewer/page/server.js")),
    ("/tools.js", SCRIPT, include_str!("../../viewer/page/tools.js")),
];

struct Response {
    status: &'static str,
    kind: &'static str,
    body: Arc<[u8]>,
}

fn refusal(status: &'static str, cause: impl ToString) -> Response {
    Response { status, kind: "text/plain; charset=utf-8", body: cause.to_string().into_bytes().into() }
}

pub fn serve(listener: &TcpListener, port: u16, errands: &Sender<Errand>) {
    let errands = Arc::new(errands.clone());
    for stream in listener.incoming().flatten().filter(|_| Arc::strong_count(&errands) <= MOST_CONNECTIONS) {
        let errands = errands.clone();
        // A connection that fails concerns no other.
        drop(std::thread::Builder::new().spawn(move || converse(&stream, port, &errands)));
    }
}

fn converse(mut stream: &TcpStream, port: u16, errands: &Sender<Errand>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let (mut head, mut limited) = (Vec::new(), reader.by_ref().take(LONGEST_PART));
        while limited.read_until(b'\n', &mut head)? > 2 {}
        if head.is_empty() {
            return Ok(());
        }
        let Response { status, kind, body } =
            answer(&head, &mut reader, port, errands).unwrap_or_else(|refusal| refusal);
        let goes_on = status == "200 OK";
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: {}\r\nCache-Control: no-store\r\n\
             X-Content-Type-Options: nosniff\r\n\
             Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'\r\n\r\n",
            body.len(),
            if goes_on { "keep-alive" } else { "close" }
        );
        stream.write_all(head.as_bytes())?;
        stream.write_all(&body)?;
        if !goes_on {
            return Ok(());
        }
    }
}

/// Another site can reach loopback by a name of its own, or from a page of its own.
fn is_own(host: Option<&str>, origin: Option<&str>, port: u16) -> bool {
    let Some(host) = host else { return false };
    let (name, own_port) = host.rsplit_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].iter().any(|own| own.eq_ignore_ascii_case(name))
        && own_port.parse() == Ok(port)
        && origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

fn answer(head: &[u8], rest: &mut impl Read, port: u16, errands: &Sender<Errand>) -> Result<Response, Response> {
    let bad = |cause: &dyn std::fmt::Display| refusal("400 Bad Request", cause);
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    if request.parse(head).map_err(|error| bad(&error))?.is_partial() {
        return Err(bad(&"the request is too long, or cut short"));
    }
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| str::from_utf8(header.value).unwrap_or_default())
    };
    let length = header("content-length").unwrap_or("0").parse::<u64>().ok().filter(|&length| length <= LONGEST_PART);
    let mut body = vec![0; length.ok_or_else(|| bad(&"the request is too long"))? as usize];
    rest.read_exact(&mut body).map_err(|error| bad(&error))?;
    if !is_own(header("host"), header("origin"), port) {
        return Err(refusal(
            "403 Forbidden",
            format!("the viewer answers only its own page, at http://127.0.0.1:{port}/"),
        ));
    }
    let path = request.path.and_then(|path| path.split('?').next());
    match (request.method, PAGE.iter().find(|file| Some(file.0) == path)) {
        (Some("GET"), Some(&(_, kind, text))) => Ok(Response { status: "200 OK", kind, body: text.as_bytes().into() }),
        (Some("POST"), _) if path == Some("/api") => {
            let (request, (reply, replies)) =
                (serde_json::from_slice::<Request>(&body).map_err(|error| bad(&error))?, mpsc::channel());
            errands.send(Errand { request, reply }).map_err(|error| bad(&error))?;
            let body = replies.recv().map_err(|error| bad(&error))?.map_err(|error| bad(&format_args!("{error:#}")))?;
            Ok(Response { status: "200 OK", kind: "application/octet-stream", body })
        }
        _ => Err(refusal("404 Not Found", "there is no such page")),
    }
}
