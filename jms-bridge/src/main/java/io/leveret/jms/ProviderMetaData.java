package io.leveret.jms;

import io.leveret.broker.selector.JmsHeaders;
import jakarta.jms.ConnectionMetaData;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What the provider says about itself. */
final class ProviderMetaData implements ConnectionMetaData {
  /** The build for Java EE 8 is this code under other package names. */
  private static final boolean JAVAX = ConnectionMetaData.class.getName().startsWith("javax.");

  @Override
  public String getJMSVersion() {
    return getJMSMajorVersion() + "." + getJMSMinorVersion();
  }

  @Override
  public int getJMSMajorVersion() {
    return JAVAX ? 2 : 3;
  }

  @Override
  public int getJMSMinorVersion() {
    return JAVAX ? 0 : 1;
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
