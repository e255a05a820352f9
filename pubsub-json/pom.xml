<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.pubsub</groupId>
    <artifactId>pubsub-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pubsub-json</artifactId>
  <description>Named, typed JSON events</description>

  <dependencies>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-core</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-local</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
