package io.leveret.jms;

class ClusterXaTest extends XaTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker().inCluster();
  }
}
