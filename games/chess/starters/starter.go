package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
)

var turns = 0

// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
func choose(fen string, moves []string, clockMs int) string {
	gain := func(move string) int { return strings.IndexRune(".pnbrq", unicode.ToLower(pieceAt(fen, move[2:]))) }
	turns++
	best := moves[7*turns%len(moves)] // any move, unless there is a capture
	for _, move := range moves {
		if gain(move) > gain(best) {
			best = move
		}
	}
	return best
}

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
func pieceAt(fen, square string) rune {
	var squares []rune
	for _, each := range strings.Fields(fen)[0] {
		if unicode.IsDigit(each) {
			squares = append(squares, []rune("........")[:each-'0']...)
		} else {
			squares = append(squares, each)
		}
	}
	return squares[9*('8'-square[1])+square[0]-'a']
}

// The rest speaks UCI, and needs no change.
func main() {
	options := map[string][]string{}
	for input := bufio.NewScanner(os.Stdin); input.Scan() && input.Text() != "quit"; {
		switch words := strings.Fields(input.Text()); words[0] {
		case "uci":
			fmt.Println("option name CurrentFEN type string\noption name LegalMoves type string\nuciok")
		case "isready":
			fmt.Println("readyok")
		case "setoption":
			options[words[2]] = words[4:]
		case "go":
			fen, clockMs := options["CurrentFEN"], 0
			for at, word := range words {
				if word == fen[1]+"time" {
					clockMs, _ = strconv.Atoi(words[at+1])
				}
			}
			fmt.Println("bestmove", choose(strings.Join(fen, " "), options["LegalMoves"], clockMs))
		}
	}
}
