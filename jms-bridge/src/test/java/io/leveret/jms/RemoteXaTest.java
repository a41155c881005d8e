package io.leveret.jms;

class RemoteXaTest extends XaTest {
  @Override
  TestBroker newBroker() {
    return new TestBroker("reconnect_timeout=0");
  }
}
