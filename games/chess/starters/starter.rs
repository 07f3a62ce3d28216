// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
fn choose<'a>(fen: &str, moves: &'a [String], _clock_ms: u64) -> &'a str {
    let gain = |each: &str| ".pnbrq".find(piece_at(fen, &each[2..]).to_ascii_lowercase());
    let number: usize = fen.rsplit(' ').next().unwrap().parse().unwrap();
    let any_move = &moves[7 * number % moves.len()];
    moves.iter().fold(any_move, |best, each| if gain(each) > gain(best) { each } else { best }) // the best capture
}

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
fn piece_at(fen: &str, square: &str) -> char {
    let mut squares = fen.chars().flat_map(|each| each.to_digit(10).map_or(vec![each], |count| vec!['.'; count as usize]));
    let (file, rank) = (square.as_bytes()[0], square.as_bytes()[1]);
    squares.nth((9 * (b'8' - rank) + (file - b'a')) as usize).unwrap()
}

// The rest speaks UCI, and needs no change.
fn main() {
    let mut options = std::collections::HashMap::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        match words[0].as_str() {
            "uci" => println!("option name CurrentFEN type string\noption name LegalMoves type string\nuciok"),
            "isready" => println!("readyok"),
            "setoption" => drop(options.insert(words[2].clone(), words[4..].to_vec())),
            "go" => {
                let fen = &options["CurrentFEN"];
                let clock = words.iter().position(|word| *word == format!("{}time", fen[1]));
                let clock_ms = clock.map_or(0, |at| words[at + 1].parse().unwrap());
                println!("bestmove {}", choose(&fen.join(" "), &options["LegalMoves"], clock_ms));
            }
            "quit" => return,
            _ => {}
        }
    }
}
