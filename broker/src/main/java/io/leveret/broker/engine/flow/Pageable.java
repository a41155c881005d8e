package io.leveret.broker.engine.flow;

/** Something that holds messages in memory, and could keep them on disk. */
public interface Pageable {
  /** Pages out a slice of what it holds beyond a size, and tells whether it found any. */
  boolean pageOut(long keepBytes);

  /** Takes up whatever it put off while memory was exhausted. */
  void resume();
}
