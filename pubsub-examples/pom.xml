<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.pubsub</groupId>
    <artifactId>pubsub-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pubsub-examples</artifactId>
  <description>Runnable examples and the chat showcase</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-local</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-mongo-tailable</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
