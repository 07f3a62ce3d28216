package com.codingame.game;

import static com.codingame.gameengine.core.RefereeMain.receive;
import static com.codingame.gameengine.core.RefereeMain.send;

import java.util.*;

class Player {
    int score;
    boolean isOut;
}

/** A seat is told the league, and then a number in each of three turns. It scores that number by TAKE. */
public class Referee {
    public static void play() {
        String[] init = receive("INIT");
        Map<String, String> parameters = new HashMap<>(Map.of("bonus", "0", "seed", "0"));
        for (int i = 2; i < init.length; i++) parameters.put(init[i].split("=")[0], init[i].split("=")[1]);
        Player[] players = new Player[Integer.parseInt(init[1])];
        List<String> tooltips = new ArrayList<>();
        List<String> summary = new ArrayList<>();
        for (int seat = 0; seat < players.length; seat++) {
            players[seat] = new Player();
            receive("GET_GAME_INFO");
            send("VIEW", seat == 0 ? "KEY_FRAME 0\n{}".split("\n") : new String[] {"INTERMEDIATE_FRAME 0"});
            if (seat == 0) send("MONITORING");
            send("NEXT_PLAYER_INPUT", System.getProperty("league.level"));
            send("NEXT_PLAYER_INFO", seat, 0, 1000);
            receive("SET_PLAYER_OUTPUT");
        }
        for (int turn = 1; turn <= 3; turn++) {
            int number = org.example.Dice.roll(Long.parseLong(parameters.get("seed")), turn);
            for (int seat = 0; seat < players.length; seat++) {
                if (players[seat].isOut) continue;
                receive("GET_GAME_INFO");
                show(summary, tooltips);
                send("NEXT_PLAYER_INPUT", number);
                send("NEXT_PLAYER_INFO", seat, 1, turn == 1 ? 1000 : 200);
                String[] answer = receive("SET_PLAYER_");
                String move = answer.length == 1 ? "" : answer[2];
                if (move.startsWith("TAKE")) {
                    players[seat].score += number + Integer.parseInt(parameters.get("bonus"));
                    summary.add("$" + seat + " takes " + number);
                } else if (move.equals("TIME")) {
                    players[seat].score = Integer.parseInt(answer[1]);
                } else if (!move.equals("WAIT")) {
                    players[seat].isOut = true;
                    players[seat].score = -1;
                    String why = move.equals("JUMP") ? " fell off the table" : " sent an unknown word: " + move;
                    summary.add("\u00a4RED\u00a4$" + seat + why + "\u00a7RED\u00a7");
                    tooltips.addAll(List.of("Out", "" + seat));
                }
            }
        }
        show(summary, tooltips);
        send("METADATA", "{\"Coins\": \"" + 10 * players[0].score + ".0\"}");
        String[] scores = new String[players.length];
        Arrays.setAll(scores, seat -> seat + " " + players[seat].score);
        send("SCORES", scores);
    }

    static void show(List<String> summary, List<String> tooltips) {
        send("VIEW", "KEY_FRAME 1", "{}");
        send("SUMMARY", summary.toArray());
        send("TOOLTIP", tooltips.toArray());
        summary.clear();
        tooltips.clear();
    }
}
