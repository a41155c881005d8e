import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.Broker;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs a broker with two prepared XA branches in a folder, until its standard input ends. */
class InDoubt {
  public static void main(String[] args) throws IOException {
    try (Broker broker =
            Broker.start(Map.of("amqp.port", "0", "management.port", "0", "data.dir", args[0]));
        Connection connection = broker.connector().connect("/")) {
      Session session = connection.openSession();
      session.declareQueue(new QueueSpec("payments", true, false, false, FieldTable.EMPTY)).join();
      for (String id : List.of("aa", "bb")) {
        Transaction branch = connection.begin();
        session.enlist(branch);
        session.publish(
            new Message(Address.of("", "payments"), MessageProperties.EMPTY, id.getBytes(UTF_8)),
            false);
        branch.prepare(new BranchId(1, id, "01")).join();
      }
      System.out.println(broker.managementUri());
      System.in.readAllBytes();
    }
  }
}
