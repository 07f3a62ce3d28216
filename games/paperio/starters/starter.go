package main

import (
	"encoding/json"
	"fmt"
	"os"
)

type Player struct {
	Score     int
	Direction string
	Position  [2]int
	Territory [][2]int
	Lines     [][2]int
}

var moves = 0

// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
func decide(me Player, players map[string]Player) string {
	fmt.Fprintln(os.Stderr, "at", me.Position) // stderr is your private log
	moves++
	return []string{"left", "up", "right", "down"}[(moves-1)/3%4] // round and round a square
}

func main() {
	for input := json.NewDecoder(os.Stdin); ; {
		var message struct {
			Type   string
			Params struct{ Players map[string]Player }
		}
		if input.Decode(&message) != nil {
			return
		}
		if players := message.Params.Players; message.Type == "tick" {
			fmt.Printf("{\"command\": %q}\n", decide(players["i"], players))
		}
	}
}
