package io.leveret.jms;

class RemoteDeliveryTest extends DeliveryTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker("reconnect_timeout=0");
  }
}
