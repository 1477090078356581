fn main() {}

#[test]
fn a_first() {}

#[test]
fn b_leaves() {
    std::process::exit(0);
}

#[test]
fn c_never_runs() {}
