package io.leveret.it.xa;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.EventSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A debugger that freezes the server as it calls one of the two resources. */
public final class Tripwire {
  private static final List<String> RESOURCES =
      List.of("io.leveret.jms.xa.ResourceManager", "org.postgresql.xa.PGXAConnection");

  private final VirtualMachine server;

  /** Returns the JVM option that lets a tripwire attach. */
  public static String agent(int port) {
    return "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:" + port;
  }

  /** Attaches to a server that has used both resources, and watches one of their methods. */
  public Tripwire(int port, String methodName) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.name().endsWith("SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue("" + port);
    server = socket.attach(arguments);
    for (String resource : RESOURCES) {
      for (ReferenceType type : server.classesByName(resource)) {
        for (Method method : type.methodsByName(methodName)) {
          server.eventRequestManager().createBreakpointRequest(method.location()).enable();
        }
      }
    }
  }

  /** Returns with every thread frozen at the start of that call, counted from 1. */
  public void freezeAtCall(int call) throws InterruptedException {
    for (int left = call; ; ) {
      EventSet events = Objects.requireNonNull(server.eventQueue().remove(60_000), "No call came");
      if (events.stream().anyMatch(BreakpointEvent.class::isInstance) && --left == 0) {
        return;
      }
      events.resume();
    }
  }
}
