package io.leveret.jms;

class RemoteJoramTest extends JoramTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker("reconnect_timeout=0");
  }
}
