package io.leveret.it.relay;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;

/** Runs one asadmin command, as Payara Micro has no port for them. It answers with the status. */
@WebServlet("/")
public class AdminServlet extends HttpServlet {
  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String[] words = request.getReader().readLine().split(" ", -1);
    try {
      Class<?> runner = Class.forName("org.glassfish.embeddable.CommandRunner");
      Class<?> outcome = Class.forName("org.glassfish.embeddable.CommandResult");
      Object result =
          runner
              .getMethod("run", String.class, String[].class)
              .invoke(
                  Class.forName("org.glassfish.internal.api.Globals")
                      .getMethod("get", Class.class)
                      .invoke(null, runner),
                  words[0],
                  Arrays.copyOfRange(words, 1, words.length));
      response.getWriter().print(outcome.getMethod("getExitStatus").invoke(result));
      response.getWriter().print(" " + outcome.getMethod("getOutput").invoke(result));
    } catch (ReflectiveOperationException e) {
      throw new ServletException(e);
    }
  }
}
