//! `cmm view`

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result};

use crate::output::{note, print};
use crate::viewer::{World, serve};

#[derive(clap::Args)]
pub struct Args {
    /// A map, a level or a scenario; it is read again whenever it changes
    #[arg(value_name = "MAP|LEVEL|SCENARIO.toml")]
    input: PathBuf,
    /// The port on 127.0.0.1; by default, any that is free
    #[arg(long, value_name = "P", default_value_t = 0, hide_default_value = true)]
    port: u16,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let world = World::open(&self.input)?;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).with_context(|| format!("port {}", self.port))?;
        let ((errands, inbox), port) = (mpsc::channel(), listener.local_addr()?.port());
        print(format_args!("http://127.0.0.1:{port}/"))?;
        note("Open that in a browser. Ctrl-C ends the viewer.");
        std::thread::spawn(move || serve(&listener, port, &errands));
        world.run(&inbox)
    }
}
