//! Running one test under each kind of isolation that the machine has.

use std::sync::LazyLock;

use super::Repo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    Auto,
    Layers,
    Copy,
}

impl Isolation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Layers => "layers",
            Self::Copy => "copy",
        }
    }
}

/// Whether this machine has namespaces. With `ORBI_TEST_REQUIRE_LAYERS=1`, lacking them fails the test.
pub fn layers_available() -> bool {
    static AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
        let doctor = Repo::new(Isolation::Auto).orbi(&["doctor", "--format", "json"]).run();
        let available = doctor.json()["isolation"] == "layers";
        let required = std::env::var_os("ORBI_TEST_REQUIRE_LAYERS").is_some_and(|value| value == "1");
        assert!(available || !required, "ORBI_TEST_REQUIRE_LAYERS is set, but there are no layers\n{doctor}");
        available
    });
    *AVAILABLE
}

/// Runs `test` on copies, and then on layers where the machine has them.
pub fn in_both_modes(test: impl Fn(Isolation)) {
    test(Isolation::Copy);
    in_layers(test);
}

/// Runs `test`, of something that copies cannot promise, where the machine has layers.
pub fn in_layers(test: impl Fn(Isolation)) {
    if layers_available() {
        test(Isolation::Layers);
    }
}
