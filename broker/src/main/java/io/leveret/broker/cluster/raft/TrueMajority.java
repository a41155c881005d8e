package io.leveret.broker.cluster.raft;

import io.microraft.RaftEndpoint;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Among an even number of voters MicroRaft commits what half of them have. So a follower's answer
 * is kept from it until a majority has those entries. The leader is one of them: it syncs before it
 * reads an answer. For the peers' loop.
 */
final class TrueMajority {
  private final Map<RaftEndpoint, Long> synced = new HashMap<>();
  private final Map<RaftEndpoint, AppendEntriesSuccessResponse> held = new HashMap<>();
  private int term;

  /** Takes an answer, and returns those that MicroRaft may see now. */
  List<AppendEntriesSuccessResponse> admit(
      AppendEntriesSuccessResponse answer, Collection<RaftEndpoint> voters) {
    if (answer.getTerm() > term) {
      term = answer.getTerm();
      synced.clear();
      held.clear();
    } else if (answer.getTerm() < term) {
      return List.of();
    }
    synced.merge(answer.getSender(), answer.getLastLogIndex(), Math::max);
    held.put(answer.getSender(), answer);
    List<AppendEntriesSuccessResponse> due = new ArrayList<>(1);
    for (AppendEntriesSuccessResponse waiting : held.values()) {
      if (voters.size() % 2 == 1
          || !voters.contains(waiting.getSender())
          || 1 + followersWith(waiting.getLastLogIndex(), voters) > voters.size() / 2) {
        due.add(waiting);
      }
    }
    held.values().removeAll(due);
    return due;
  }

  private long followersWith(long index, Collection<RaftEndpoint> voters) {
    return voters.stream().filter(voter -> synced.getOrDefault(voter, -1L) >= index).count();
  }
}
