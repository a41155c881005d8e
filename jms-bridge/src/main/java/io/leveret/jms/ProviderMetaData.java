package io.leveret.jms;

import io.leveret.broker.selector.JmsHeaders;
import jakarta.jms.ConnectionMetaData;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What the provider says about itself. */
final class ProviderMetaData implements ConnectionMetaData {
  @Override
  public String getJMSVersion() {
    return "3.1";
  }

  @Override
  public int getJMSMajorVersion() {
    return 3;
  }

  @Override
  public int getJMSMinorVersion() {
    return 1;
  }

  @Override
  public String getJMSProviderName() {
    return "Leveret";
  }

  @Override
  public String getProviderVersion() {
    return getProviderMajorVersion() + "." + getProviderMinorVersion();
  }

  @Override
  public int getProviderMajorVersion() {
    return 1;
  }

  @Override
  public int getProviderMinorVersion() {
    return 0;
  }

  @Override
  public Enumeration<String> getJMSXPropertyNames() {
    return Collections.enumeration(
        List.of(
            "JMSXGroupID",
            "JMSXGroupSeq",
            JmsHeaders.DELIVERY_COUNT,
            JmsHeaders.USER_ID,
            JmsHeaders.APP_ID));
  }
}
