package io.leveret.jms;

class ClusterDeliveryTest extends DeliveryTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker().inCluster();
  }
}
