package main

import (
	"fmt"
	"strings"
)

func main() {
	var n, v int     // the board is n by n; digits run from 2 to v + 1
	var snake string // the head first
	fmt.Scan(&n, &v, &snake)

	// A spiral out from the centre. It ignores the digits: that is yours to improve.
	moves := ""
	for run := 0; run < 2*n; run++ {
		moves += strings.Repeat(string("RULD"[run%4]), run/2+1)
	}
	fmt.Println(n*n - 1)
	fmt.Println(strings.Join(strings.Split(moves[:n*n-1], ""), "\n"))
}
