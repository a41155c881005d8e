package io.leveret.jms;

class ClusterJoramTest extends JoramTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker().inCluster();
  }
}
