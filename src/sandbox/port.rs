//! A loopback port on which a command reaches orbi, even when it has no other network.
//!
//! A socket stays in the network namespace where it was made. So the supervisor listens inside the
//! command's namespace and hands that socket to orbi: nothing is forwarded, and no route is added.

use std::io::{IoSlice, IoSliceMut, Result};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage};
use tokio::io::Interest;
use tokio::net::{TcpListener, UnixDatagram};

/// Above the range that Linux gives out, and free in a new namespace.
const INSIDE: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 61_917);

/// The supervisor's end of the socket over which it hands over its listener.
#[derive(Clone, Debug)]
pub struct Relay(pub(super) Arc<OwnedFd>);

pub enum Port {
    /// In the command's own namespace, where nothing else can connect.
    Private { ours: UnixDatagram, theirs: Relay },
    /// On the machine's loopback, where any process can.
    Shared(TcpListener),
}

impl Port {
    pub(super) fn private() -> Result<Self> {
        let (ours, theirs) = std::os::unix::net::UnixDatagram::pair()?;
        ours.set_nonblocking(true)?;
        Ok(Self::Private { ours: UnixDatagram::from_std(ours)?, theirs: Relay(Arc::new(theirs.into())) })
    }

    pub async fn shared() -> Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map(Self::Shared)
    }

    /// As the command sees it.
    pub fn address(&self) -> Result<SocketAddr> {
        match self {
            Self::Private { .. } => Ok(INSIDE.into()),
            Self::Shared(listener) => listener.local_addr(),
        }
    }

    /// What the command's [`Spec`](super::Spec) needs for this port.
    pub fn relay(&self) -> Option<Relay> {
        match self {
            Self::Private { theirs, .. } => Some(theirs.clone()),
            Self::Shared(_) => None,
        }
    }

    /// For a private port, this waits until the command is about to start.
    pub async fn listener(self) -> Result<TcpListener> {
        match self {
            Self::Shared(listener) => Ok(listener),
            Self::Private { ours, theirs: _kept_open } => {
                let listener = std::net::TcpListener::from(ours.async_io(Interest::READABLE, || receive(&ours)).await?);
                listener.set_nonblocking(true)?;
                TcpListener::from_std(listener)
            }
        }
    }
}

fn receive(socket: impl AsFd) -> Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    #[cfg(target_os = "linux")]
    let flags = net::RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = net::RecvFlags::empty();
    net::recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let received = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
        _ => None,
    });
    received.ok_or_else(|| std::io::Error::other("the supervisor handed over no socket"))
}

/// Called by a supervisor inside its namespace. The command inherits neither socket.
pub(super) fn hand_over(relay: OwnedFd) -> Result<()> {
    let listener = std::net::TcpListener::bind(INSIDE)?;
    let sockets = [listener.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sockets));
    net::sendmsg(relay, &[IoSlice::new(&[0])], &mut control, net::SendFlags::empty())?;
    Ok(())
}
