//! Handles on a store's repository, which are used again because each has the caches that make packed objects quick.

use std::ops::Deref;

use super::Store;

/// For each of a handle's two caches: decoded objects, and the bases of deltas.
const CACHE_BYTES: usize = 1 << 20;

pub(super) struct Handle {
    /// `None` only once it has been given back.
    repo: Option<gix::Repository>,
    store: Store,
}

impl Store {
    pub(super) fn repo(&self) -> Handle {
        let idle = self.0.idle.lock().expect("no holder panics").pop();
        let repo = idle.unwrap_or_else(|| {
            let mut repo = self.0.repo.to_thread_local();
            repo.object_cache_size(CACHE_BYTES);
            repo.objects.set_pack_cache(|| Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(CACHE_BYTES)));
            repo
        });
        Handle { repo: Some(repo), store: self.clone() }
    }
}

impl Deref for Handle {
    type Target = gix::Repository;

    fn deref(&self) -> &gix::Repository {
        self.repo.as_ref().expect("it has not been dropped")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.store.0.idle.lock().expect("no holder panics").extend(self.repo.take());
    }
}
