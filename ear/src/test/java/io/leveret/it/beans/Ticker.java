package io.leveret.it.beans;

import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.ejb.Timeout;
import jakarta.ejb.Timer;
import jakarta.ejb.TimerConfig;
import jakarta.ejb.TimerService;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;

/** Sends a message from each of many timeouts, each in a transaction of its own. */
@Stateless
public class Ticker {
  @Resource TimerService timers;
  @Inject JMSContext jms;

  public void start(int count) {
    for (int i = 0; i < count; i++) {
      timers.createSingleActionTimer(i, new TimerConfig("tick " + i, false));
    }
  }

  @Timeout
  public void tick(Timer timer) {
    jms.createProducer().send(jms.createQueue("ticks"), (String) timer.getInfo());
  }
}
