package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

var size = 8
var board [100]byte // by square, which is 10 * row + column, both from 1: 'b', 'w', or 0

// Called on your turn, with your colour. Return one of the legal moves.
func choose(me byte, moves []int) int {
	for _, move := range moves {
		if move == 11 || move == 10+size || move == 10*size+1 || move == 11*size { // a corner
			return move
		}
	}
	return moves[len(moves)-1]
}

// The rest speaks GTP, and needs no change.
func turnedBy(move int, colour byte) (turned []int) {
	for _, step := range []int{-11, -10, -9, -1, 1, 9, 10, 11} {
		line, at := []int{}, move+step
		for ; board[at] != 0 && board[at] != colour; at += step {
			line = append(line, at)
		}
		if board[at] == colour {
			turned = append(turned, line...)
		}
	}
	return
}

func play(move int, colour byte) {
	for _, at := range append(turnedBy(move, colour), move) {
		board[at] = colour
	}
}

func main() {
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		words, answer := strings.Split(input.Text(), " "), ""
		switch words[0] {
		case "boardsize":
			fmt.Sscan(words[1], &size)
		case "clear_board":
			middle := 11 * size / 2
			board = [100]byte{}
			board[middle], board[middle+1], board[middle+10], board[middle+11] = 'w', 'b', 'b', 'w'
		case "play":
			play(int(10*(words[2][1]-'0')+words[2][0]-'a'+1), words[1][0])
		case "genmove":
			me, moves := words[1][0], []int{}
			for at := 11; at <= 11*size; at++ {
				if at%10 >= 1 && at%10 <= size && board[at] == 0 && len(turnedBy(at, me)) > 0 {
					moves = append(moves, at)
				}
			}
			move := choose(me, moves)
			play(move, me)
			answer = fmt.Sprintf("%c%d", 'a'+move%10-1, move/10)
		}
		fmt.Printf("= %s\n\n", answer)
	}
}
