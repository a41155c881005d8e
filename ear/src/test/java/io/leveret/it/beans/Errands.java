package io.leveret.it.beans;

import jakarta.annotation.Resource;
import jakarta.ejb.EJB;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.Queue;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.io.IOException;

/** Does what a test asks for, and answers "done" or with the exception. */
@WebServlet("/do")
@JMSDestinationDefinition(name = "java:app/jms/unnamed", interfaceName = "jakarta.jms.Queue")
public class Errands extends HttpServlet {
  @Resource ConnectionFactory standard;
  @Resource UserTransaction transaction;
  @EJB Ticker ticker;

  /** Each server's own descriptor gives it the user "till". */
  @Resource(name = "jms/till")
  ConnectionFactory signedOn;

  @Resource(lookup = "java:app/jms/factory")
  ConnectionFactory defined;

  @Resource(lookup = "java:app/jms/unnamed")
  Queue unnamed;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      run(request);
      response.getWriter().print("done");
    } catch (Exception e) {
      response.getWriter().print(e);
    }
  }

  private void run(HttpServletRequest request) throws Exception {
    switch (request.getParameter("what")) {
      case "timers" -> ticker.start(2_000);
      case "application" -> send(standard, request);
      case "container" -> send(signedOn, request);
      case "second-in-transaction" -> {
        transaction.begin();
        try {
          try (JMSContext first = defined.createContext()) {
            first.createProducer().send(first.createTopic("nobody.listens"), "first");
          }
          send(defined, request);
        } finally {
          transaction.rollback();
        }
      }
      default -> {
        try (JMSContext jms = standard.createContext()) {
          jms.createProducer().send(unnamed, "unnamed");
        }
      }
    }
  }

  private static void send(ConnectionFactory factory, HttpServletRequest request) {
    String user = request.getParameter("user");
    try (JMSContext jms =
        user == null
            ? factory.createContext()
            : factory.createContext(user, request.getParameter("password"))) {
      jms.createProducer()
          .send(
              jms.createTopic("/exchanges/" + request.getParameter("exchange") + "/key"),
              request.getParameter("what"));
    }
  }
}
