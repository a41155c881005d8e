package io.leveret.broker.amqp;

import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.tls.ServerTls;
import io.leveret.broker.util.Text;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.util.List;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Follows the TLS handler: notes whom the client's certificate names, and explains failures. */
final class TlsGreeter extends ChannelInboundHandlerAdapter {
  private static final System.Logger LOG = System.getLogger(TlsGreeter.class.getName());
  private static final int MAX_HANDSHAKE_BYTES = 64 << 10;

  private final ServerTls tls;
  private final SSLEngine engine;
  private boolean failed;

  private TlsGreeter(ServerTls tls, SSLEngine engine) {
    this.tls = tls;
    this.engine = engine;
  }

  /** Puts TLS on a socket. The workers do the handshake's sums, unless the client has gone. */
  static void install(Channel client, ServerTls tls, Executor workers) {
    SSLEngine engine = tls.newEngine();
    Executor whileOpen =
        task ->
            workers.execute(
                () -> {
                  if (client.isOpen()) {
                    task.run();
                  }
                });
    SslHandler handler =
        new SslHandler(engine, whileOpen) {
          @Override
          protected void decode(ChannelHandlerContext socket, ByteBuf in, List<Object> out)
              throws SSLException {
            // Bytes pile up while a worker is awaited.
            if (in.readableBytes() > MAX_HANDSHAKE_BYTES && !handshakeFuture().isDone()) {
              throw new SSLException("the client sent too much during the handshake");
            }
            super.decode(socket, in, out);
          }
        };
    handler.setHandshakeTimeoutMillis(0); // AMQP's own limit covers it.
    client.pipeline().addLast(handler, new TlsGreeter(tls, engine));
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext socket, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
      tls.certifiedUser(engine.getSession())
          .ifPresent(user -> socket.channel().attr(Sasl.CERTIFIED_USER).set(user));
    }
    socket.fireUserEventTriggered(event);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The socket ends closed either way.
  public void exceptionCaught(ChannelHandlerContext socket, Throwable thrown) {
    Throwable cause = thrown instanceof SSLException ? thrown : thrown.getCause();
    if (!(cause instanceof SSLException)) {
      socket.fireExceptionCaught(thrown);
    } else if (!failed) {
      failed = true;
      // Netty's own text may quote the client's bytes, and with them a password.
      String why =
          cause instanceof NotSslRecordException
              ? "the client does not speak TLS, and this port needs amqps://"
              : Text.printable(cause.getMessage());
      LOG.log(WARNING, "TLS with " + socket.channel().remoteAddress() + " failed: " + why);
      socket.close();
    }
  }
}
