//! ```
//! assert_eq!(sample::one(), 1);
//! ```

/// ```
/// assert_eq!(sample::one(), 2);
/// ```
///
/// ```no_run
/// sample::one();
/// ```
///
/// ```compile_fail
/// sample::absent();
/// ```
pub fn one() -> u8 {
    1
}

#[cfg(feature = "unbuildable")]
compile_error!("as asked");

#[test]
fn same() {
    println!("first\ntest printed ... ok\nrunning 1 test\ntest printed ... FAILED");
    println!("test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s");
    panic!();
}

#[cfg(test)]
mod tests {
    #[test]
    fn 名前() {
        print!("no line end");
    }

    #[test]
    #[should_panic]
    fn panics() {
        panic!();
    }

    #[test]
    #[ignore = "slow ... ok"]
    fn ignored() {}
}
