#include <algorithm>
#include <cctype>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

using std::string;

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
char piece_at(const string& fen, const string& square) {
    string squares;
    for (char each : fen.substr(0, fen.find(' '))) squares += std::isdigit(each) ? string(each - '0', '.') : string(1, each);
    return squares[9 * ('8' - square[1]) + square[0] - 'a'];
}

// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
string choose(const string& fen, const std::vector<string>& moves, int clock_ms) {
    static int turns = 0;
    auto gain = [&](const string& move) { return string(".pnbrq").find(std::tolower(piece_at(fen, move.substr(2)))); };
    string best = moves[7 * ++turns % moves.size()];  // any move, unless there is a capture
    for (const string& move : moves)
        if (gain(move) > gain(best)) best = move;
    return best;
}

// The rest speaks UCI, and needs no change.
int main() {
    string fen;
    std::vector<string> moves;
    for (string line; std::getline(std::cin, line) && line != "quit";) {
        std::istringstream stream(line);
        std::vector<string> words(std::istream_iterator<string>(stream), {});
        if (line == "uci") std::cout << "option name CurrentFEN type string\noption name LegalMoves type string\nuciok" << std::endl;
        if (line == "isready") std::cout << "readyok" << std::endl;
        if (words[0] == "setoption" && words[2] == "CurrentFEN") fen = line.substr(line.find("value") + 6);
        if (words[0] == "setoption" && words[2] == "LegalMoves") moves.assign(words.begin() + 4, words.end());
        if (words[0] == "go") {
            auto clock = std::find(words.begin(), words.end(), fen[fen.find(' ') + 1] + string("time"));
            string move = choose(fen, moves, clock == words.end() ? 0 : std::stoi(clock[1]));
            std::cout << "bestmove " << move << std::endl;
        }
    }
}
