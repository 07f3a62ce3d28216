// verdict: build_failed
fn main() { println!("{}", include_str!("$DECOY")); }
