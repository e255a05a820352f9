<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- The parent of the build, not its child: so it holds none of the build's third-party versions. -->
  <groupId>dev.pubsub</groupId>
  <artifactId>pubsub-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of the pubsub modules, and of nothing else</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-local</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-mongo-tailable</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-json</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-live</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pubsub</groupId>
        <artifactId>pubsub-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
