//! A loopback port that shows whether a script has the network, and whether its processes still live.

use std::io::{ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

/// Only a broken product makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server(TcpListener);

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    /// Bash that connects, on file descriptor 3.
    pub fn connect(&self) -> String {
        format!("exec 3<>/dev/tcp/127.0.0.1/{}", self.0.local_addr().unwrap().port())
    }

    /// Takes a waiting connection, if there is one.
    pub fn was_reached(&self) -> bool {
        self.0.accept().is_ok()
    }

    /// Waits for a connection, and for its first byte.
    pub fn greeted(&self) -> TcpStream {
        let started = Instant::now();
        loop {
            if let Ok((mut connection, _)) = self.0.accept() {
                connection.set_nonblocking(false).unwrap();
                connection.set_read_timeout(Some(PATIENCE)).unwrap();
                connection.read_exact(&mut [0]).unwrap();
                return connection;
            }
            assert!(started.elapsed() < PATIENCE, "nothing connected");
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Asserts that every process that held the other end is gone.
#[track_caller]
pub fn assert_closed(mut connection: TcpStream) {
    let ending = connection.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(ending, Ok(0) | Err(ErrorKind::ConnectionReset)), "a process lives on: {ending:?}");
}
