#[test]
fn same() {}

#[test]
fn talks() {
    println!("ok\nFAILED");
    print!("no line end");
}

#[test]
fn talks_and_fails() {
    println!("ok");
    panic!();
}
