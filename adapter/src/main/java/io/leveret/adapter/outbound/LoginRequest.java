package io.leveret.adapter.outbound;

import io.leveret.jms.link.Login;
import jakarta.resource.spi.ConnectionRequestInfo;

/** The login that the application, or else the factory, asks for. */
record LoginRequest(Login login) implements ConnectionRequestInfo {}
