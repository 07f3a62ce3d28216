// This needs no library. To read the whole state, use <nlohmann/json.hpp> if the rule page lists it.
#include <cstdio>
#include <iostream>
#include <string>

// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
std::string decide(int x, int y) {
    static const char* turns[] = {"left", "up", "right", "down"};
    static int moves = 0;
    std::cerr << "at " << x << " " << y << "\n";  // stderr is your private log
    return turns[moves++ / 3 % 4];                // round and round a square
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        size_t me = line.find("\"i\":");
        if (me == std::string::npos) continue;  // only ticks are answered
        int x, y;
        std::sscanf(line.c_str() + line.find("\"position\"", me), "\"position\": [%d, %d]", &x, &y);
        std::cout << "{\"command\": \"" << decide(x, y) << "\"}" << std::endl;
    }
}
