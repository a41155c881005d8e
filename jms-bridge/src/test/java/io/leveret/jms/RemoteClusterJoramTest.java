package io.leveret.jms;

class RemoteClusterJoramTest extends JoramTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker("reconnect_timeout=0").inCluster();
  }
}
