package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.util.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The options of every command that uses the HTTP API, and its way to the broker and the screen.
 */
@Command(
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Done",
      "1:It was refused, or failed",
      "2:The command line is wrong",
      "3:It ran, and its output names something to attend to",
      "4:The broker cannot be reached"
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class Remote {
  static final int ATTENTION = 3;
  private static final int UNREACHABLE = 4;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** Ends a command with one line and an exit code. */
  static final class Failure extends RuntimeException {
    final int exitCode;

    Failure(int exitCode, String message) {
      super(message);
      this.exitCode = exitCode;
    }
  }

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--url",
      defaultValue = "${env:LEVERET_URL:-http://127.0.0.1:${env:LEVERET_MANAGEMENT_PORT:-15672}}",
      description = "The management port. Default: LEVERET_URL, or this machine's.")
  URI url;

  @Option(
      names = {"-u", "--user"},
      defaultValue = "${env:LEVERET_USER:-guest}",
      description = "Default: LEVERET_USER, or guest.")
  String user;

  @Option(
      names = "--password",
      interactive = true,
      description = "Asks for the password. Default: LEVERET_PASSWORD, or guest.")
  @Nullable String password;

  @Option(
      names = {"-V", "--vhost"},
      description = "Default: / and, for a list or definitions, all.")
  @Nullable String vhost;

  @Option(names = "--json", description = "Prints JSON.")
  boolean json;

  private @Nullable HttpClient client;

  /** Joins names into a path under {@code /api}. */
  static String path(String... names) {
    return Stream.of(names)
        .map(name -> "/" + URLEncoder.encode(name, UTF_8).replace("+", "%20"))
        .collect(Collectors.joining());
  }

  /** Returns the path of something in the chosen vhost. */
  String in(String kind, String name) {
    return path(kind, requireNonNullElse(vhost, "/"), name);
  }

  /** Returns the path of all of a kind, in the chosen vhost if there is one. */
  String all(String kind) {
    if ("".equals(vhost)) {
      // As a path, it would stand for the whole broker.
      throw new Failure(2, "--vhost is empty");
    }
    return vhost == null ? path(kind) : path(kind, vhost);
  }

  JsonObject get(String path) {
    return call("GET", path, new JsonObject());
  }

  /** Gives the answer's object. A list comes as its field {@code items}. */
  JsonObject call(String method, String path, JsonObject body) {
    return call(method, path, method.equals("GET") ? new byte[0] : Json.write(body));
  }

  JsonObject call(String method, String path, byte[] body) {
    HttpResponse<byte[]> response = send(method, path, body);
    JsonObject answer;
    try {
      Object value =
          response.body().length == 0
              ? new JsonObject()
              : Json.parse(response.body(), Integer.MAX_VALUE);
      answer = value instanceof JsonObject object ? object : JsonObject.of("items", value);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          1, url + " answered " + response.statusCode() + ", and not as a management port does");
    }
    if (response.statusCode() >= 300) {
      throw new Failure(
          1,
          switch (answer.text("error", "")) {
            case "not_authorized" ->
                "The login of '"
                    + user
                    + "' was refused. Set --user, and --password or LEVERET_PASSWORD.";
            case "Object Not Found" -> "Not found: " + path;
            default -> answer.text("reason", "The broker answered " + response.statusCode());
          });
    }
    return answer;
  }

  private HttpResponse<byte[]> send(String method, String path, byte[] body) {
    if (url.getHost() == null
        || url.getUserInfo() != null
        || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new Failure(2, "--url must be like http://127.0.0.1:15672, with no password in it");
    }
    String login =
        user
            + ":"
            + requireNonNullElse(
                password, System.getenv().getOrDefault("LEVERET_PASSWORD", "guest"));
    client =
        client != null
            ? client
            : HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(10))
                .build();
    try {
      return client.send(
          HttpRequest.newBuilder(URI.create(url.toString().replaceFirst("/$", "") + "/api" + path))
              .timeout(PATIENCE)
              .header(
                  "authorization",
                  "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
              .header("content-type", "application/json")
              .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
              .build(),
          HttpResponse.BodyHandlers.ofByteArray());
    } catch (IOException e) {
      throw new Failure(
          UNREACHABLE,
          "Cannot reach %s: %s"
              .formatted(url, requireNonNullElse(e.getMessage(), "nothing listens there")));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure(1, "Interrupted");
    }
  }

  /** Makes a change, and says so. */
  void change(String method, String path, JsonObject body) {
    call(method, path, body);
    print(JsonObject.of("status", "ok"), List.of("Done."));
  }

  /** Prints a value for {@code --json}, and else some lines. */
  void print(Object value, List<String> lines) {
    PrintWriter out = spec.commandLine().getOut();
    (json ? Stream.of(Json.ascii(value)) : lines.stream().map(Text::printable))
        .forEach(out::println);
    out.flush();
  }

  /** Tells of progress, apart from the output. */
  void note(String line) {
    spec.commandLine().getErr().println(Text.printable(line));
  }

  /** Prints the columns, which are paths such as {@code queue.name}, of a listing. */
  void table(List<JsonObject> rows, String... columns) {
    List<List<String>> cells = new ArrayList<>(List.of(List.of(columns)));
    rows.forEach(
        row ->
            cells.add(
                Stream.of(columns)
                    .map(column -> Text.printable(Objects.toString(row.at(column), "")))
                    .toList()));
    String format =
        IntStream.range(0, columns.length)
            .mapToObj(
                i ->
                    "%-"
                        + cells.stream().mapToInt(row -> row.get(i).length()).max().orElse(1)
                        + "s")
            .collect(Collectors.joining("  "));
    print(
        rows, cells.stream().map(row -> format.formatted(row.toArray()).stripTrailing()).toList());
  }

  /** Reads a file, or for {@code -} standard input. */
  static byte[] read(Path file) {
    try {
      return file.toString().equals("-") ? System.in.readAllBytes() : Files.readAllBytes(file);
    } catch (IOException e) {
      throw new Failure(
          1,
          "Cannot read "
              + file
              + ": "
              + (e instanceof NoSuchFileException ? "there is no such file" : e.getMessage()));
    }
  }
}
