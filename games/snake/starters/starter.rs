fn main() {
    // The board is n by n. Then come v, for digits from 2 to v + 1, and the snake, with its head first.
    let input: Vec<String> = std::io::stdin().lines().take(3).map(Result::unwrap).collect();
    let n: usize = input[0].trim().parse().unwrap();

    // A spiral out from the centre. It ignores the digits: that is yours to improve.
    let spiral = (0..).flat_map(|run| std::iter::repeat(["R", "U", "L", "D"][run % 4]).take(run / 2 + 1));
    let moves: Vec<&str> = spiral.take(n * n - 1).collect();
    println!("{}\n{}", moves.len(), moves.join("\n"));
}
