//! A server whose author edits it between starts.

use super::{Script, Server, json, text};

impl Script {
    /// A server whose source is `server.py`. A call gives the number of its process, and the second and later ones
    /// list a tool more. The process numbered `broken` does not start.
    pub fn edited(self, broken: Option<usize>) -> Server {
        let server = self
            .on("START", move |turn| {
                if Some(turn.got.connection) == broken {
                    turn.stderr("SyntaxError: invalid syntax\n");
                    turn.exit(1);
                }
            })
            .on("tools/list", |turn| {
                let mut reply = turn.answer();
                if turn.got.connection > 1 {
                    let search = json!({"name": "search", "inputSchema": {"type": "object"}});
                    reply["result"]["tools"].as_array_mut().unwrap().push(search);
                }
                turn.reply(reply);
            })
            .on("tools/call", |turn| turn.result(text(&format!("process {}", turn.got.connection))))
            .stdio();
        server.sandbox.write("server.py", "");
        server
    }
}

impl Server {
    /// Saves a file as many editors do, by renaming a new one over it. Each save makes it longer.
    pub fn save(&self, name: &str) {
        let path = self.sandbox.path(name);
        let old = std::fs::read_to_string(&path).unwrap_or_default();
        self.sandbox.write(".saving", old + "#\n");
        std::fs::rename(self.sandbox.path(".saving"), path).unwrap();
    }
}
