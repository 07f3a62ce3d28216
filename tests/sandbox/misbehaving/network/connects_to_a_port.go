// verdict: forbidden
package main

import "net"

func main() {
	_, err := net.Dial("tcp", "127.0.0.1:$PORT")
	panic(err)
}
