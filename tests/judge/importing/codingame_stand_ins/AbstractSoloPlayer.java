package com.codingame.gameengine.core;

/** A game is for one player if its Player extends the SDK's class of this name. */
public abstract class AbstractSoloPlayer {}
