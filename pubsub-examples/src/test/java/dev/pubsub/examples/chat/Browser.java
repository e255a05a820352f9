package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium and its driver, both from the PATH. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;
    private final String blank;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update")
                .addArguments("--disable-dev-shm-usage", "--window-size=1040,700");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium will not start as root with it.
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        blank = driver.getWindowHandle();
    }

    Tab open(String address, String room, String name) {
        return open(address + "/?room=" + URLEncoder.encode(room, UTF_8) + "&name=" + URLEncoder.encode(name, UTF_8));
    }

    Tab open(String url) {
        driver.switchTo().window(blank).switchTo().newWindow(WindowType.WINDOW).get(url);
        return new Tab(driver.getWindowHandle());
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static File onPath(String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        names[0] + " is not on the PATH. On Debian: apt-get install chromium chromium-driver"));
    }

    final class Tab implements AutoCloseable {
        private final String handle;

        private Tab(String handle) {
            this.handle = handle;
        }

        void type(String keys) {
            front().findElement(By.id("text")).sendKeys(keys);
        }

        void say(String text) {
            type(text + Keys.ENTER);
        }

        /** The text of every element that matches, read in one step, since the page changes by itself. */
        List<String> texts(String selector) {
            Object texts = front().executeScript(
                            "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector);
            return ((List<?>) texts).stream().map(String::valueOf).toList();
        }

        Object run(String script, Object... arguments) {
            return front().executeScript(script, arguments);
        }

        byte[] screenshot() {
            return front().getScreenshotAs(OutputType.BYTES);
        }

        @Override
        public void close() {
            front().close();
        }

        private ChromeDriver front() {
            driver.switchTo().window(handle);
            return driver;
        }
    }
}
