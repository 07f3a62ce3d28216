/// By square, which is 10 * row + column, both from 1: b'b', b'w', or 0 for empty and for the border.
type Board = [u8; 100];

// Called on your turn, with your colour. Return one of the legal moves.
fn choose(_board: &Board, size: usize, _me: u8, moves: &[usize]) -> usize {
    let corners = [11, 10 + size, 10 * size + 1, 11 * size];
    *moves.iter().find(|each| corners.contains(each)).unwrap_or(&moves[moves.len() - 1])
}

// The rest speaks GTP, and needs no change.
fn turned_by(board: &Board, square: usize, colour: u8) -> Vec<usize> {
    let mut turned = Vec::new();
    for step in [-11, -10, -9, -1, 1, 9, 10, 11] {
        let along = |count: usize| (square as isize + step * count as isize) as usize;
        let end = (1..).find(|&count| board[along(count)] == 0 || board[along(count)] == colour).unwrap();
        if board[along(end)] == colour {
            turned.extend((1..end).map(along));
        }
    }
    turned
}

fn play(board: &mut Board, square: usize, colour: u8) {
    for each in turned_by(board, square, colour).into_iter().chain([square]) {
        board[each] = colour;
    }
}

fn main() {
    let (mut size, mut board) = (8, [0; 100]);
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let mut answer = String::new();
        match line.split(' ').map(str::as_bytes).collect::<Vec<_>>()[..] {
            [b"boardsize", number] => size = (number[0] - b'0') as usize,
            [b"clear_board"] => {
                board = [0; 100];
                for (offset, colour) in [(0, b'w'), (1, b'b'), (10, b'b'), (11, b'w')] {
                    board[11 * size / 2 + offset] = colour;
                }
            }
            [b"play", colour, at] => play(&mut board, (10 * (at[1] - b'0') + at[0] - b'a' + 1) as usize, colour[0]),
            [b"genmove", colour] => {
                let squares = (1..=size).flat_map(|row| (1..=size).map(move |column| 10 * row + column));
                let moves: Vec<_> = squares.filter(|&at| board[at] == 0 && !turned_by(&board, at, colour[0]).is_empty()).collect();
                let square = choose(&board, size, colour[0], &moves);
                play(&mut board, square, colour[0]);
                answer = format!("{}{}", (b'a' + (square % 10 - 1) as u8) as char, square / 10);
            }
            _ => {}
        }
        println!("= {answer}\n");
    }
}
