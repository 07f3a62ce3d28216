package com.codingame.gameengine.core;

/** Stands in for the SDK: it only frames messages as the SDK does. */
public class RefereeMain {
    static final java.util.Scanner in = new java.util.Scanner(System.in);

    public static void send(String name, Object... lines) {
        System.out.println("[[" + name + "] " + lines.length + "]");
        for (Object line : lines) System.out.println(line);
    }

    /** The next message's name, and then its lines. */
    public static String[] receive(String expected) {
        String[] header = in.nextLine().replaceAll("[\\[\\]]", "").split(" ");
        if (!header[0].startsWith(expected)) throw new IllegalStateException("Not " + expected + ": " + header[0]);
        String[] message = new String[1 + Integer.parseInt(header[1])];
        message[0] = header[0];
        for (int i = 1; i < message.length; i++) message[i] = in.nextLine();
        return message;
    }

    public static void main(String[] words) throws Exception {
        Class.forName("com.codingame.game.Referee").getMethod("play").invoke(null);
    }
}
