// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
fn decide(moves: usize, position: &str) -> &'static str {
    eprintln!("at {position}"); // stderr is your private log
    ["left", "up", "right", "down"][moves / 3 % 4] // round and round a square
}

fn main() {
    let lines = std::io::stdin().lines().map(Result::unwrap);
    // Only ticks are answered, and only they have your player, "i".
    let players = lines.filter_map(|line| Some(line.split_once("\"i\":")?.1.to_owned()));
    for (moves, me) in players.enumerate() {
        let position = me.split_once("\"position\": [").unwrap().1.split_once(']').unwrap().0;
        println!("{{\"command\": \"{}\"}}", decide(moves, position));
    }
}
