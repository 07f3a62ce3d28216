package org.example;

/** A library of the stand-in for a game. */
public class Dice {
    public static int roll(long seed, int turn) {
        return (int) (seed % 100) + turn;
    }
}
