package io.leveret.broker.management.http;

import io.leveret.broker.tls.ServerTls;
import io.leveret.broker.util.OwnedThreads;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The management port. It shares no thread with the message path. */
public final class HttpListener implements AutoCloseable {
  private static final int MAX_CLIENTS = 1_000;

  /** A body is copied several times on its way to a queue. */
  private static final long MAX_HELD_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 12);

  final String node;
  final Function<Head, Call> service;

  private final OwnedThreads loopThreads =
      new OwnedThreads("leveret-http", FastThreadLocalThread::new);
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(1, loopThreads, NioIoHandler.newFactory());

  // The event loop alone uses these.
  private final Set<Channel> clients = new LinkedHashSet<>();
  private long heldBytes;

  /** Takes this node's name, and what starts a request, or throws its refusal. */
  public HttpListener(String node, Function<Head, Call> service) {
    this.node = node;
    this.service = service;
  }

  /** Listens on an address, with TLS or without, and returns it with the port that it got. */
  public InetSocketAddress listen(InetSocketAddress address, @Nullable ServerTls tls)
      throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    accept(client, tls);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
    return new InetSocketAddress(
        address.getAddress(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The socket ends closed either way.
  private void accept(Channel client, @Nullable ServerTls tls) {
    // The oldest makes room, so that idle sockets cannot keep a probe out.
    if (clients.size() >= MAX_CLIENTS) {
      clients.iterator().next().close();
    }
    clients.add(client);
    client.closeFuture().addListener(closed -> clients.remove(client));
    if (tls != null) {
      SSLEngine engine = tls.newEngine();
      engine.setWantClientAuth(
          false); // Logins here are by password, and probes have no certificate.
      client.pipeline().addLast(new SslHandler(engine));
    }
    client
        .pipeline()
        .addLast(
            new HttpServerCodec(
                new HttpDecoderConfig()
                    .setMaxInitialLineLength(8 << 10)
                    .setMaxHeaderSize(32 << 10)));
    client.pipeline().addLast(new HttpConversation(this, client));
  }

  /** Counts bytes of request bodies, or with a negative number gives them back. */
  void hold(int bytes) {
    if (bytes > 0 && heldBytes + bytes > MAX_HELD_BYTES) {
      throw new HttpError(503, "unavailable", "Too many large requests are under way; try again");
    }
    heldBytes += bytes;
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    loopThreads.join();
  }
}
