package whist;

import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;

/** Serves the strategy on the address in ARENA_ADDRESS. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        String address = System.getenv("ARENA_ADDRESS");
        if (address == null || !address.matches("unix:.+|.+:\\d+")) {
            System.err.println("ARENA_ADDRESS must be unix:PATH or HOST:PORT. The referee sets it; try: arena match .");
            System.exit(1);
        }
        // A sandbox has no network card to take this from, which Netty would warn of in every log.
        System.setProperty("io.grpc.netty.shaded.io.netty.machineId", "02:00:00:00:00:01");
        // The referee makes one call at a time, so one thread does everything.
        EventLoopGroup thread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try {
            listeningOn(address)
                    .bossEventLoopGroup(thread)
                    .workerEventLoopGroup(thread)
                    .directExecutor()
                    .addService(new Service(new Strategy()))
                    .build()
                    .start()
                    .awaitTermination();
        } finally {
            thread.shutdownGracefully();
        }
    }

    private static NettyServerBuilder listeningOn(String address) {
        if (address.startsWith("unix:")) {
            // The JDK's own Unix sockets, since Netty's native ones are for Linux alone. They have no keep-alive.
            return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(address.substring("unix:".length())))
                    .channelType(NioServerDomainSocketChannel.class)
                    .withChildOption(ChannelOption.SO_KEEPALIVE, null);
        }
        int colon = address.lastIndexOf(':');
        int port = Integer.parseInt(address.substring(colon + 1));
        return NettyServerBuilder.forAddress(new InetSocketAddress(address.substring(0, colon), port))
                .channelType(NioServerSocketChannel.class);
    }
}
