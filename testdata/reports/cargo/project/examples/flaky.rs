fn main() {}

#[test]
fn second_time() {
    assert_ne!(std::env::var("NEXTEST_ATTEMPT").unwrap(), "1");
}

#[test]
fn never() {
    panic!();
}
