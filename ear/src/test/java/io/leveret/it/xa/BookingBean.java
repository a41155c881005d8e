package io.leveret.it.xa;

import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Receives, writes a row and sends, in one transaction. */
@MessageDriven(mappedName = "to-book")
public class BookingBean implements MessageListener {
  @Inject JMSContext jms;

  @Override
  @SuppressWarnings("BanJNDI")
  public void onMessage(Message message) {
    try (Connection database = InitialContext.<DataSource>doLookup("jdbc/orders").getConnection();
        PreparedStatement insert = database.prepareStatement("insert into booked values (?)")) {
      insert.setString(1, message.getBody(String.class));
      insert.executeUpdate();
      jms.createProducer().send(jms.createQueue("booked"), message);
    } catch (JMSException | NamingException | SQLException e) {
      throw new EJBException(e);
    }
  }
}
