package io.leveret.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.json.Json;
import jakarta.json.JsonArrayBuilder;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Enumeration;
import java.util.Objects;

/** Serves the page: PUT sends an order, and GET tells what the MDBs did and what is in DLQ. */
@WebServlet("/orders")
@JMSDestinationDefinition(
    name = Orders.CREATED,
    interfaceName = "jakarta.jms.Topic",
    destinationName = "/exchanges/orders/order.created")
public class OrdersServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;
  private static final int MAX_ORDER_BYTES = 10_000;

  @Resource private ConnectionFactory factory;

  @Resource(lookup = Orders.CREATED)
  private Topic created;

  @Inject private Activity activity;

  /** It is PUT because a browser lets any other site POST to a local address. */
  @Override
  protected void doPut(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    byte[] order = request.getInputStream().readNBytes(MAX_ORDER_BYTES + 1);
    if (order.length > MAX_ORDER_BYTES) {
      response.sendError(
          HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE, "An order has at most 10,000 bytes");
      return;
    }
    try (JMSContext jms = factory.createContext()) {
      jms.createProducer().send(created, new String(order, UTF_8));
    }
    response.setStatus(HttpServletResponse.SC_NO_CONTENT);
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    JsonArrayBuilder events = Json.createArrayBuilder();
    for (Activity.Entry entry : activity.latest()) {
      events.add(
          Json.createObjectBuilder()
              .add("time", entry.timeMs())
              .add("queue", entry.queue())
              .add("outcome", entry.outcome())
              .add("order", entry.order())
              .add("failed", entry.failed()));
    }
    response.setContentType("application/json;charset=UTF-8");
    response
        .getWriter()
        .print(Json.createObjectBuilder().add("events", events).add("parked", parked()).build());
  }

  private JsonArrayBuilder parked() throws ServletException {
    JsonArrayBuilder parked = Json.createArrayBuilder();
    try (JMSContext jms = factory.createContext()) {
      Enumeration<?> messages = jms.createBrowser(jms.createQueue("DLQ")).getEnumeration();
      for (int shown = 0; shown < Activity.SHOWN && messages.hasMoreElements(); shown++) {
        Message message = (Message) messages.nextElement();
        boolean readable = message instanceof TextMessage || message instanceof BytesMessage;
        parked.add(
            Json.createObjectBuilder()
                .add("order", readable ? Activity.shorten(Orders.text(message)) : "(not text)")
                .add(
                    "cause",
                    Objects.requireNonNullElse(message.getStringProperty("x-exception"), "")));
      }
    } catch (JMSException e) {
      throw new ServletException(e);
    }
    return parked;
  }
}
